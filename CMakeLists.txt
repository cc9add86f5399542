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

add_compile_options(-Wall -Wextra "$<$<BOOL:${JOULIE_WERROR}>:-Werror>")
# No fused multiply-add, so that results are the same with any vector instructions. The other two let loops vectorise.
add_compile_options(-ffp-contract=off -fno-trapping-math -fno-math-errno)
# A call into a shared library takes one jump instead of two.
add_compile_options(-fno-plt)
# GCC 12 warns falsely about std::string concatenation (its bug 105651).
add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict>")

if(JOULIE_SANITIZE)
  add_compile_options(-fsanitize=${JOULIE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${JOULIE_SANITIZE})
  # The sanitizers' runtime is in the program, so plugins leave its symbols undefined. This has to come last.
  string(APPEND CMAKE_C_STANDARD_LIBRARIES " -Wl,-z,undefs")
  string(APPEND CMAKE_CXX_STANDARD_LIBRARIES " -Wl,-z,undefs")
endif()

# A job passes through many small functions in many files, so those of one program or plugin are optimised as one.
function(optimise_as_one)
  # Pairing scalars into vectors costs time: a wide load must wait for the narrow stores before it to reach the cache.
  set(options -flto=auto -fno-tree-slp-vectorize
    --param=large-function-growth=400 --param=inline-unit-growth=200
    --param=max-inline-insns-auto=120 --param=max-inline-insns-single=300)
  # A unity build joins no source that has options of its own.
  if(NOT CMAKE_UNITY_BUILD)
    set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS
      "$<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU>>:${options}>")
  endif()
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
include(tests/unity.cmake)
include(sdk/cmake/Packaging.cmake)
if(JOULIE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
