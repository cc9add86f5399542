joulie_add_plugin(power-compliance
  SOURCES admission.cpp groups.cpp monitor.cpp power_compliance.cpp site.cpp tally.cpp
  LIBRARIES power-tree)
# GCC vectorises the filter's loops, whose length is unknown, only from -O3.
target_compile_options(power-compliance-plugin PRIVATE "$<$<NOT:$<CONFIG:Debug>>:-O3>")
