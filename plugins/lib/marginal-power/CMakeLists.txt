joulie_add_library(marginal-power SOURCES marginal_power.cpp)
# GCC vectorises these loops only from -O3, and some of them are in a header.
target_compile_options(marginal-power PUBLIC "$<$<NOT:$<CONFIG:Debug>>:-O3>")
