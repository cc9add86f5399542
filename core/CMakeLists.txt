find_package(Boost 1.74 REQUIRED COMPONENTS program_options)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-cpp)

file(GLOB sources CONFIGURE_DEPENDS "*/*.cpp")
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(joulie-core STATIC ${sources})
target_include_directories(joulie-core PUBLIC .)
target_compile_definitions(joulie-core PUBLIC JOULIE_HOST_VERSION="${PROJECT_VERSION}" PRIVATE BOOST_DLL_USE_STD_FS)
target_link_libraries(joulie-core
  PUBLIC joulie::sdk fmt::fmt
  PRIVATE Boost::program_options nlohmann_json::nlohmann_json PkgConfig::xxhash PkgConfig::yaml Threads::Threads
          ${CMAKE_DL_LIBS})
file(GLOB hot CONFIGURE_DEPENDS "engine/*.cpp" "scheduler/*.cpp" "cluster/node_type.cpp" "results/job_stats.cpp")
optimise_as_one(${hot})

include(CheckSymbolExists)
set(CMAKE_REQUIRED_LIBRARIES PkgConfig::xxhash)
check_symbol_exists(XXH3_128bits_update_dispatch xxh_x86dispatch.h JOULIE_XXH_DISPATCH)
if(JOULIE_XXH_DISPATCH)
  set_source_files_properties(results/hashes.cpp PROPERTIES COMPILE_DEFINITIONS JOULIE_XXH_DISPATCH)
endif()

add_executable(joulie-host cli/main.cpp)
target_link_libraries(joulie-host PRIVATE joulie-core)
set_target_properties(joulie-host PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
add_dependencies(product joulie-host)
install(TARGETS joulie-host DESTINATION bin)
