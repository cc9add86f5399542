#include <joulie/analysis.hpp>
#include <joulie/testing/instance.hpp>

using namespace joulie::testing;

int main() {
    Instance<joulie::Analysis> analysis;
    Json summary = Json::parse(R"({"runs": [{"directory": "A/seed-1", "energy_j": {"it": 9}},
                                            {"directory": "B/seed-1", "energy_j": {"it": 7}}]})");
    const joulie::Value added = analysis.written(JOULIE_MAP, &joulie_analysis::analyse, summary.value().raw());
    JOULIE_EXPECT(added.get<std::string>("least_energy") == "B/seed-1");
}
