heddle_unit_tests(runtime USES cudart_static)
# The tests call the runtime as a program built with --default-stream per-thread does.
target_compile_definitions(runtime_test PRIVATE CUDA_API_PER_THREAD_DEFAULT_STREAM)
