find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
joulie_add_plugin(merge SOURCES merge.cpp shard_files.cpp LIBRARIES value-json fmt::fmt PkgConfig::xxhash)
