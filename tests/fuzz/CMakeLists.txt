find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(cminpack REQUIRED IMPORTED_TARGET cminpack)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)

# Unlike the other tests, these run for long, so they are optimised as the preset says.
get_directory_property(options COMPILE_OPTIONS)
list(REMOVE_ITEM options -O0)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "${options}")

# Only plugins may leave symbols undefined. Here, a library that is missing must fail the link.
set(CMAKE_CXX_STANDARD_LIBRARIES "")

# The host's parsers alone, since all of it takes minutes to build for fuzzing.
file(GLOB sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/core/config/*.cpp")
add_library(host-parsers STATIC EXCLUDE_FROM_ALL ${sources} "${PROJECT_SOURCE_DIR}/core/cluster/selector.cpp")
target_include_directories(host-parsers PUBLIC "${PROJECT_SOURCE_DIR}/core")
target_link_libraries(host-parsers PUBLIC joulie::sdk fmt::fmt xxhash yaml-cpp)
set_target_properties(host-parsers PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

# Likewise the parsers within plugins that a test cannot reach through the plugin's table alone.
set(plain_sources cluster/kubernetes/connection.cpp cluster/kubernetes/credentials.cpp
    cluster/kubernetes/node_entries.cpp cluster/kubernetes/objects.cpp cluster/kubernetes/program.cpp
    command/search/question.cpp command/serve/overrides.cpp command/serve/standalone.cpp
    policy/failures/fault_trace.cpp sink/http/bodies.cpp sink/http/live_run.cpp sink/http/message.cpp
    sink/http/promql.cpp source/llm-serving/request_trace.cpp supply/tariff/schedule.cpp)
set(fit_sources calibration.cpp cap_sweep.cpp fitting.cpp gpu_log.cpp llm_command.cpp llm_fit.cpp linear_fit.cpp
    load_curve.cpp server_table.cpp)
list(TRANSFORM plain_sources PREPEND "${PROJECT_SOURCE_DIR}/plugins/")
list(TRANSFORM fit_sources PREPEND "${PROJECT_SOURCE_DIR}/plugins/command/calibrate/")
add_library(plugin-parsers STATIC EXCLUDE_FROM_ALL ${plain_sources} ${fit_sources})
target_link_libraries(plugin-parsers PUBLIC cluster-queries hardware-model job-record kube-node llm-profile
                      meter-readings stepper time-zone value-json PkgConfig::cminpack PkgConfig::httplib)
set_target_properties(plugin-parsers PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
set_source_files_properties(${fit_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# Without AddressSanitizer this is not built, but it is in compile_commands.json for editors and linters.
add_executable(fuzzer EXCLUDE_FROM_ALL main.cpp documents.cpp messages.cpp plugins.cpp readers.cpp settings.cpp
               words.cpp)
target_link_libraries(fuzzer PRIVATE host-parsers plugin-parsers power-tree table ${CMAKE_DL_LIBS})
target_compile_definitions(fuzzer PRIVATE PLUGIN_DIR="$<TARGET_FILE_DIR:jsonl-plugin>")
if(NOT JOULIE_SANITIZE MATCHES address)
  return()
endif()

set_target_properties(fuzzer PROPERTIES EXCLUDE_FROM_ALL OFF)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
foreach(plugin alibaba-gpu chiller csv-source joulie-inventory jsonl manifests sacct slurm swf)
  add_dependencies(fuzzer ${plugin}-plugin)
endforeach()

# Every target reads its seeds once, as a test.
file(GLOB targets CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/seeds" seeds/*)
foreach(target IN LISTS targets)
  add_test(NAME fuzz.${target} COMMAND fuzzer --target=${target} -runs=0 "${CMAKE_CURRENT_SOURCE_DIR}/seeds/${target}")
endforeach()
