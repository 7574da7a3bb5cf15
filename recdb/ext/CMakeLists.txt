cmake_minimum_required(VERSION 3.18)
project(recdb_ext LANGUAGES C)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)

foreach(kernel _columns _sampled _top_k _warp)
  add_custom_command(
    OUTPUT ${kernel}.c
    COMMAND Python::Interpreter -m cython "${CMAKE_CURRENT_SOURCE_DIR}/${kernel}.pyx" --output-file ${kernel}.c
    DEPENDS ${kernel}.pyx matrix.pxd
    VERBATIM)
  python_add_library(${kernel} MODULE ${kernel}.c WITH_SOABI)
  target_include_directories(${kernel} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  if(NOT MSVC)
    # Fused multiply-adds round differently, and lists must not depend on the processor.
    target_compile_options(${kernel} PRIVATE -O3 -ffp-contract=off -fno-strict-aliasing)
  endif()
  install(TARGETS ${kernel} DESTINATION recdb/ext)
endforeach()
