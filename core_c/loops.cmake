# Compiles the modules of the core that import cython. Python prefers the compiled file.

set(loops "${PROJECT_BINARY_DIR}/loops")
execute_process(
  COMMAND "${Python_EXECUTABLE}" "${PROJECT_SOURCE_DIR}/emit_loops.py" "${loops}"
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/../connector"
  COMMAND_ERROR_IS_FATAL ANY)

file(STRINGS "${loops}/modules.txt" modules)
foreach(module IN LISTS modules)
  string(REPLACE "/" "." target "${module}")
  cmake_path(GET module FILENAME name)
  cmake_path(GET module PARENT_PATH folder)
  python_add_library(${target} MODULE USE_SABI 3.11 WITH_SOABI "${loops}/${module}.c")
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${folder})
  # Fused multiply-adds would make results depend on the processor.
  target_compile_options(${target} PRIVATE -fwrapv -ffp-contract=off)
  install(TARGETS ${target} DESTINATION ${folder})
endforeach()
