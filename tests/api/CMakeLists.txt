rtfit_test(analysis analysis_test.c)
target_link_libraries(api.analysis PRIVATE rtfit::rtfit)
rtfit_test(symbols symbols_test.c)
add_dependencies(api.symbols rtfit_library)
