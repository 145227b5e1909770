/* CUDA's qualifiers. They are attributes when clang compiles CUDA, and mostly nothing in plain C and C++. */
#ifndef __HOST_DEFINES_H__
#define __HOST_DEFINES_H__

#ifdef __CUDA__
#define __location__(...) __attribute__((__VA_ARGS__))
#else
#define __location__(...)
#endif

/* Code that is shared with the host often defines these away itself. */
#ifndef __host__
#define __host__ __location__(host)
#endif
#ifndef __device__
#define __device__ __location__(device)
#endif
#ifndef __global__
#define __global__ __location__(global)
#endif
/* The second attribute is that of heddle's plugin, and lets a __shared__ object have a constructor. */
#if defined(__CUDA__) && !defined(__shared__)
#if __has_attribute(heddle_shared)
#define __shared__ __location__(shared, heddle_shared)
#endif
#endif
#ifndef __shared__
#define __shared__ __location__(shared)
#endif
#ifndef __constant__
#define __constant__ __location__(constant)
#endif
/* clang ignores its own attribute for this, so heddle's compiler looks for the section. */
#ifndef __managed__
#define __managed__ __location__(device, section("heddle.managed"))
#endif
#if !defined(__launch_bounds__) && defined(__CUDA_ARCH__)
#define __launch_bounds__(...) __location__(launch_bounds(__VA_ARGS__))
#elif !defined(__launch_bounds__)
#define __launch_bounds__(...)
#endif
#ifndef __forceinline__
#define __forceinline__ __inline__ __attribute__((always_inline))
#endif
#ifndef __align__
#define __align__(bytes) __attribute__((aligned(bytes)))
#endif
/* __noinline__ is a keyword of clang's CUDA. A macro would break the C++ library's __attribute__((__noinline__)). */

/* clang has no attribute for these, so heddle's compiler looks for annotations. */
#ifdef __CUDA_ARCH__
#define __heddle_annotate(...) __location__(annotate(__VA_ARGS__))
#else
#define __heddle_annotate(...)
#endif
#ifndef __grid_constant__
#define __grid_constant__ __heddle_annotate("heddle.grid_constant")
#endif
#define __maxnreg__(...) __heddle_annotate("heddle.maxnreg", __VA_ARGS__)
#if defined(__CUDA__)
#define __cluster_dims__(...) __heddle_annotate("heddle.cluster_dims" __VA_OPT__(, ) __VA_ARGS__)
#else
#define __cluster_dims__(...)
#endif
#define __CUDA_ARCH_HAS_FEATURE__(feature) __CUDA_ARCH_FEAT_##feature

/* Hints that change nothing here. */
#define __local_maxnreg__(...)
#define __inline_hint__
#define __nv_pure__

#if defined(__CUDA__) && defined(__cplusplus)
/* heddle's plugin sets the enumerators of each instantiation. */
extern "C++" {
template <class Closure>
struct __heddle_lambda_traits {
  enum : bool { __for_device = false, __for_both = false, __states_result = false };
};
}
#define __heddle_lambda_trait(trait, ...) static_cast<bool>(::__heddle_lambda_traits<__VA_ARGS__>::trait)
#else
#define __heddle_lambda_trait(...) false
#endif
#define __nv_is_extended_device_lambda_closure_type(...) __heddle_lambda_trait(__for_device, __VA_ARGS__)
#define __nv_is_extended_host_device_lambda_closure_type(...) __heddle_lambda_trait(__for_both, __VA_ARGS__)
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) \
  __heddle_lambda_trait(__states_result, __VA_ARGS__)

#define __builtin_align__(bytes) __align__(bytes)
#define __no_return__ __attribute__((noreturn))
#define __thread__ __thread
#define __device_builtin__
#define __cudart_builtin__

/* Calling conventions, which Linux does not have. */
#define CUDARTAPI
#define CUDARTAPI_CDECL
#define CUDART_CB

#endif
