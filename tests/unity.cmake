# The sanitizer presets compile each target as one file, which takes a third of the time. So the sources of a target
# must differ in their local names too, or be set apart here.
if(NOT CMAKE_UNITY_BUILD)
  return()
endif()

# In the host, only the sources of one folder are joined.
set_target_properties(joulie-core PROPERTIES UNITY_BUILD_MODE GROUP)
get_target_property(sources joulie-core SOURCES)
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME group)
  set_source_files_properties("${source}" DIRECTORY core PROPERTIES UNITY_GROUP "${group}")
endforeach()

set_source_files_properties(core/cli/plugins_command.cpp plugins/policy/power-compliance/tally.cpp
  DIRECTORY core plugins/policy/power-compliance PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
