cmake_minimum_required(VERSION 3.22)
project(joulie-host VERSION 0.1.0 LANGUAGES C CXX)

# Through FetchContent or add_subdirectory, the project is its SDK alone.
if(NOT PROJECT_IS_TOP_LEVEL)
  add_subdirectory(sdk)
  return()
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

option(JOULIE_BUILD_TESTS "Build the tests" OFF)
option(JOULIE_WERROR "Treat warnings as errors" OFF)
set(JOULIE_SANITIZE "" CACHE STRING "Clang's sanitizers to build with, such as address,undefined")
set(JOULIE_PROFILE "" CACHE STRING "`generate` or `use` GCC's profiles of real runs; scripts/profile makes them")

add_compile_options(-Wall -Wextra "$<$<BOOL:${JOULIE_WERROR}>:-Werror>")
# No fused multiply-add, so that results are the same with any vector instructions. The other two let loops vectorise.
add_compile_options(-ffp-contract=off -fno-trapping-math -fno-math-errno)
# A call into a shared library takes one jump instead of two.
add_compile_options(-fno-plt)
# GCC 12 warns falsely about std::string concatenation (its bug 105651).
add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict>")

# Nearly every x86-64 processor since 2011 can count bits and round in one instruction.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_compile_options(-march=x86-64-v2)
endif()

# docs/development/performance.md describes these two optimisations.
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION_RELEASE ON)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND JOULIE_PROFILE STREQUAL generate)
  add_compile_options(-fprofile-generate)
  add_link_options(-fprofile-generate)
  add_compile_definitions(JOULIE_PROFILING)
elseif(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND JOULIE_PROFILE STREQUAL use)
  # Code that the profiled runs did not reach, or that has been edited since, is optimised as if there were no profile.
  add_compile_options(-fprofile-use -fprofile-partial-training -fprofile-correction
                      -Wno-missing-profile -Wno-coverage-mismatch)
  # GCC 12 warns falsely about a loop in fmt that it has unrolled.
  add_link_options(-Wno-stringop-overflow)
endif()

if(JOULIE_SANITIZE)
  add_compile_options(-fsanitize=${JOULIE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${JOULIE_SANITIZE})
  # The sanitizers' runtime is in the program, so plugins leave its symbols undefined. This has to come last.
  string(APPEND CMAKE_C_STANDARD_LIBRARIES " -Wl,-z,undefs")
  string(APPEND CMAKE_CXX_STANDARD_LIBRARIES " -Wl,-z,undefs")
endif()

# restrict_includes(<target> <folder> <prefix>...) fails the target's build if a file in the folder includes a header of
# the project from a folder other than these.
function(restrict_includes target folder)
  file(GLOB files CONFIGURE_DEPENDS "${folder}/*.cpp" "${folder}/*.hpp")
  set(script "${PROJECT_SOURCE_DIR}/scripts/lib/check_includes.cmake")
  set(stamp "${CMAKE_CURRENT_BINARY_DIR}/${target}.includes")
  add_custom_command(OUTPUT "${stamp}"
    COMMAND "${CMAKE_COMMAND}" "-DFILES=${files}" "-DALLOWED=${ARGN}" -P "${script}"
    COMMAND "${CMAKE_COMMAND}" -E touch "${stamp}"
    DEPENDS ${files} "${script}" COMMENT "Checking the includes of ${target}" VERBATIM)
  add_custom_target(${target}-includes DEPENDS "${stamp}")
  add_dependencies(${target} ${target}-includes)
endfunction()

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER "${CCACHE}")
endif()

# The build folder is laid out like an installation, since the host finds its plugins relative to itself.
set(JOULIE_PLUGIN_OUTPUT_DIR "${PROJECT_BINARY_DIR}/lib/joulie/plugins")

# The host and its plugins, without the tests.
add_custom_target(product)

add_subdirectory(sdk)
add_subdirectory(plugins)
add_subdirectory(core)
add_subdirectory(sdk/python)
include(tests/unity.cmake)
include(sdk/cmake/Packaging.cmake)
if(JOULIE_BUILD_TESTS)
  enable_testing()
  set(CMAKE_INTERPROCEDURAL_OPTIMIZATION_RELEASE OFF)
  add_subdirectory(tests)
endif()
