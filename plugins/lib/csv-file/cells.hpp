// The text of CSV cells. Each `put_` writes one at `out`, and gives its end.
#pragma once

#include <joulie/time.hpp>
#include <string>
#include <string_view>

namespace joulie::csv {

/// The room that a number, a count or a time needs.
inline constexpr size_t kLongestNumber = 32;

inline size_t room_for(std::string_view text) { return 2 * text.size() + 3; }

/// Text that a spreadsheet would take for a formula gets an apostrophe in front.
char* put_text(char* out, std::string_view text);
/// Gives what `put_text` writes, for text that goes into many rows.
std::string cell_of(std::string_view text);
/// The shortest digits that read back as the same number. NaN is an empty cell.
char* put_number(char* out, double value);
/// The same, rounded to six decimals.
char* put_millionths(char* out, double value);
char* put_count(char* out, uint64_t value);
/// In seconds, exact to the microsecond. `kNever` is an empty cell.
char* put_seconds(char* out, Time time);

}  // namespace joulie::csv
