add_executable(clleak accept.c bundle.c devices.c exit_status.c list.c main.c options.c plan.c progress.c
                      provenance.c report.c run.c variants.c)
target_link_libraries(clleak PRIVATE clleak_bundle)
target_compile_definitions(clleak PRIVATE CLLEAK_VERSION="${PROJECT_VERSION}")
set_target_properties(clleak PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
add_dependencies(clleak clleak-worker clleak-layer clleak_cases)
