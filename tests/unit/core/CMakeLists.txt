joulie_add_test(core
  SOURCES column_store_test.cpp engine_test.cpp event_queue_test.cpp inputs_test.cpp lifecycle_test.cpp meter_test.cpp
          node_timers_test.cpp physics_test.cpp placer_test.cpp selector_test.cpp units_test.cpp waiting_tree_test.cpp
          shared_objects_test.cpp yaml_test.cpp
  LIBRARIES core-run)
target_compile_definitions(core-test PRIVATE PLUGIN_DIR="$<TARGET_FILE_DIR:analytic-cpu-plugin>")
add_dependencies(core-test product)
