scdcnn_part(common PRIVATE TBB::tbb)

scdcnn_part(circuits PUBLIC scdcnn::common PRIVATE scdcnn::highway)
# Highway includes each kernel's file once for each SIMD target, which a unity build would break.
set_target_properties(scdcnn_circuits PROPERTIES UNITY_BUILD OFF)

scdcnn_part(interface PUBLIC scdcnn::circuits)
scdcnn_part(schedule PUBLIC scdcnn::interface)
scdcnn_part(compute PUBLIC scdcnn::schedule)
scdcnn_part(cost PUBLIC scdcnn::schedule)
include(${PROJECT_SOURCE_DIR}/cmake/DefaultTechnology.cmake)
scdcnn_part(accelerator PUBLIC scdcnn::compute scdcnn::cost scdcnn::systemc)
# SystemC's headers take longer to compile than the modules do.
set_target_properties(scdcnn_accelerator PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
