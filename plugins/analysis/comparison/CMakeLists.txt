find_package(Boost 1.74 REQUIRED)
find_package(fmt REQUIRED)
joulie_add_plugin(comparison
  SOURCES comparison.cpp comparison_table.cpp limits.cpp notes.cpp paired.cpp
  LIBRARIES summary value-json Boost::headers fmt::fmt)
