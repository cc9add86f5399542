find_package(nlohmann_json REQUIRED)
joulie_add_library(value-json SOURCES value_json.cpp LIBRARIES nlohmann_json::nlohmann_json)
