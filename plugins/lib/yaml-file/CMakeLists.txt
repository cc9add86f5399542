find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(libyaml REQUIRED IMPORTED_TARGET GLOBAL yaml-0.1)
joulie_add_library(yaml-file SOURCES value_tree.cpp yaml_file.cpp LIBRARIES fmt::fmt PkgConfig::libyaml)
