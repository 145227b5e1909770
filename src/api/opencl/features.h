// What the device offers. The compiler's flags and the device's answers both come from here.
#pragma once

#include <array>
#include <cstddef>

namespace heddle::opencl {

inline constexpr std::array kLanguageExtensions = {"cl_khr_byte_addressable_store",
                                                   "cl_khr_fp64",
                                                   "cl_khr_global_int32_base_atomics",
                                                   "cl_khr_global_int32_extended_atomics",
                                                   "cl_khr_local_int32_base_atomics",
                                                   "cl_khr_local_int32_extended_atomics",
                                                   "cl_khr_int64_base_atomics",
                                                   "cl_khr_int64_extended_atomics",
                                                   "cl_khr_subgroups",
                                                   "cl_khr_subgroup_shuffle",
                                                   "cl_khr_subgroup_shuffle_relative"};

/// Of OpenCL C 3.0.
inline constexpr std::array kLanguageFeatures = {"__opencl_c_int64",
                                                 "__opencl_c_fp64",
                                                 "__opencl_c_subgroups",
                                                 "__opencl_c_atomic_order_acq_rel",
                                                 "__opencl_c_atomic_order_seq_cst",
                                                 "__opencl_c_atomic_scope_device"};

inline constexpr size_t kSubGroupSize = 32;
/// Of a buffer and a sub-buffer: the size of the largest type.
inline constexpr size_t kBufferAlignment = 128;

}  // namespace heddle::opencl
