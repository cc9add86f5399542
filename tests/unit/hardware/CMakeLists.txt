joulie_add_test(hardware SOURCES power_laws_test.cpp power_test.cpp LIBRARIES hardware-model)
