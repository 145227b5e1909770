#include "toolchain/plugin/respelling.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

namespace heddle::compiler {
namespace {

using Cause = Rejection::Cause;

/// Each @ in the text stands for a rejection like `model`, at the token after it.
std::string respelt(std::string text, Rejection model = {}) {
  std::vector<Rejection> rejections;
  for (size_t at = text.find('@'); at != std::string::npos; at = text.find('@')) {
    text.erase(at, 1);
    model.offset = at;
    model.lastOffset = at;
    rejections.push_back(model);
  }
  return respellForClang(text, rejections).value_or("unchanged");
}

TEST(Respelling, TouchesOnlyWhatWasRejected) {
  EXPECT_EQ(respelt("a << <1, 2 >> > (); b << @<3, 4 >> > ();"), "a << <1, 2 >> > (); b <<< 3, 4 >>>  ();");
  EXPECT_EQ(respelt("x.f<2>(y); @oops; main() {}"), "unchanged");
  EXPECT_EQ(respelt("k << <1, 1 >> > (@oops);"), "unchanged");
  EXPECT_EQ(respelt("if (x) @}"), "unchanged");
}

TEST(Respelling, MendsLaunches) {
  EXPECT_EQ(respelt("k<<<@{1, 2}, {f({3}), 4}, g(0, {5})>>>({6});"),
            "k<<<dim3{1, 2}, dim3{f({3}), 4}, g(0, {5})>>>({6});");
  EXPECT_EQ(respelt("friend S& operator@<<<T>(S&);"), "friend S& operator<< <T>(S&);");
}

TEST(Respelling, WrapsALaunchInDeviceCodeOnce) {
  const std::string opening = "[&]() __attribute__((host, device, annotate(\"heddle.launcher\"))) { ";
  EXPECT_EQ(respelt("else ::n::@k<T<int>>@<<<1, 1>>>(f(x));", {.inDeviceCode = true}),
            "else " + opening + "::n::k<T<int>><<<1, 1>>>(f(x)); }();");
  EXPECT_EQ(respelt("#define L(x) \\\nk##x@<<<1, 1>>>()", {.inDeviceCode = true}),
            "#define L(x) \\\n" + opening + "k##x<<<1, 1>>>(); }()");
  EXPECT_EQ(respelt(opening + "@k<<<1, 1>>>(); }();", {.inDeviceCode = true}), "unchanged");
}

TEST(Respelling, SuppliesTheKeywordTemplateButLeavesComparisons) {
  EXPECT_EQ(respelt("return @a.f<2>(x) + B<T>::g<N + 1>() + (a.n < x && x > (0));"),
            "return a. template f<2>(x) + B<T>:: template g<N + 1>() + (a.n < x && x > (0));");
}

TEST(Respelling, PutsAttributesInGnuSyntax) {
  EXPECT_EQ(respelt("HD @[[nodiscard, gnu::cold]] int f();"), "HD __attribute__((warn_unused_result, cold)) int f();");
  EXPECT_EQ(respelt("__shared__ @alignas(T) char a[8];"),
            "__shared__ __attribute__((aligned(::__heddle::alignmentOf<T>()))) char a[8];");
  EXPECT_EQ(respelt("[[nodiscard]] @oops f();"), "unchanged");
}

TEST(Respelling, MendsDeclarations) {
  EXPECT_EQ(respelt("#include <x>\n@main() {}"), "#include <x>\nint main() {}");
  EXPECT_EQ(respelt("static @texture<float, 2> t;"), "static __managed__ __heddle::TextureReference<float, 2> t;");
  EXPECT_EQ(respelt("{ @__device__ __shared__ int a; @__device__ int b; }"),
            "{  __shared__ int a; __device__ int b; }");
  EXPECT_EQ(respelt("extern template void @k<int>();", {.cause = Cause::MissingQualifiers, .qualifiers = "__global__"}),
            "extern template __global__ void k<int>();");
  EXPECT_EQ(respelt("{\n#pragma unroll\n@}"), "{\n#pragma unroll\n;}");
}

TEST(Respelling, ClearsAVariableArrayOnlyIfItsValuesAreZero) {
  const Rejection array = {.cause = Cause::InitialisedVariableArray};
  EXPECT_EQ(respelt("float a[@n][2] = {{0.f}}, b;", array), "float a[n][2]  , b; __builtin_memset(a, 0, sizeof a);");
  EXPECT_EQ(respelt("float a[@n] = {0.5};", array), "unchanged");
}

TEST(Respelling, CountsAVoidPointerInBytes) {
  EXPECT_EQ(respelt("@p - @q", {.cause = Cause::ArithmeticOnVoidPointer}),
            "::__heddle::inBytes(p) - ::__heddle::inBytes(q)");
}

TEST(Respelling, SurvivesARejectionAnywhereInATextThatEndsAnywhere) {
  const std::string whole = "a::k<T> << <{1}, 2 >> > (x.f<2>(y)); s alignas(8) [[a::b]] t[n] = {0}; texture<f> u;";
  for (size_t size = 0; size <= whole.size(); ++size) {
    const std::string text = whole.substr(0, size) + "\n";
    for (size_t offset = 0; offset <= size; ++offset) {
      const Rejection rejections[] = {{offset, Cause::Unknown, true}, {offset, Cause::InitialisedVariableArray}};
      EXPECT_EQ(std::ranges::count(respellForClang(text, rejections).value_or(text), '\n'), 1);
    }
  }
}

}  // namespace
}  // namespace heddle::compiler
