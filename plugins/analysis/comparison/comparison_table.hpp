// The comparison for a terminal.
#pragma once

#include <joulie/value.hpp>

namespace joulie::comparison {

std::string format_comparison(Value summary);

}  // namespace joulie::comparison
