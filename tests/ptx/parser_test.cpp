#include <gtest/gtest.h>

#include <array>

#include "ptx/body.h"
#include "ptx/layout.h"
#include "ptx/link.h"

namespace heddle::ptx {
namespace {

/// The text starts on line 2.
std::string withHeader(const std::string& text) { return ".version 8.1 .target sm_90a .address_size 64\n" + text; }

Module parsed(const std::string& text) {
  Result<Module> module = parse(withHeader(text));
  if (!module) throw std::runtime_error(module.error().message);
  return std::move(*module);
}

std::string errorOf(const std::string& text) {
  const Result<Module> module = parse(withHeader(text));
  return module ? "no error" : module.error().message;
}

TEST(Parser, ReadsTheHeadOfAKernel) {
  const Module module = parsed(".visible .entry k(.param .u8 a, .param .align 16 .b8 b[32]) .maxntid 64, 2 { ret; }");
  EXPECT_EQ(module.version, 81U);
  EXPECT_EQ(module.architecture, 90U);
  const Function* kernel = module.findKernel("k");
  ASSERT_NE(kernel, nullptr);
  EXPECT_EQ(kernel->maxThreads, (Dimensions{64, 2, 1}));
  const Result<KernelLayout> layout = layOut(module, *kernel);
  ASSERT_TRUE(layout);
  EXPECT_EQ(layout->parameters[1].offset, 16U);
  EXPECT_EQ(layout->parameterBytes, 48U);
}

TEST(Parser, TakesAByteOrderMarkCrlfAndAnyBytesInComments) {
  EXPECT_TRUE(
      parse("\xef\xbb\xbf.version 7.0\r\n// \xd6\xd0\xe9\r\n.target sm_50\r\n/* \xff */ .entry k() {\r\nret;\r\n}"));
}

TEST(Parser, ResolvesNamesInTheInnermostBlock) {
  const Module module =
      parsed(".entry k() { .reg .b32 x; { .reg .b32 x; L: mov.b32 x, 1; bra L; } L: mov.b32 x, 2; bra L; }");
  const Result<Body> body = parseBody(module, module.functions[0]);
  ASSERT_TRUE(body);
  const auto index = [&](size_t instruction) { return body->instructions[instruction].operands[0].index; };
  EXPECT_NE(index(0), index(2));
  EXPECT_EQ(index(1), 0U);
  EXPECT_EQ(index(3), 2U);
}

TEST(Parser, FillsInInitialValuesAndAddresses) {
  const Module module = parsed(
      ".func f() { ret; } .global .u32 a[2][2] = {{1 + 2 * 3}, {0x10, -1}}; .const .u64 p[] = {generic(a) + 4, f};");
  const std::array<uint64_t, 2> addresses = {0x1000, 0x2000};
  std::array<uint32_t, 4> words{};
  initialize(module.variables[0], addresses, std::as_writable_bytes(std::span(words)));
  EXPECT_EQ(words, (std::array<uint32_t, 4>{7, 0, 16, ~0U}));
  std::array<uint64_t, 2> pointers{};
  ASSERT_EQ(module.variables[1].bytes, sizeof pointers);
  initialize(module.variables[1], addresses, std::as_writable_bytes(std::span(pointers)));
  EXPECT_EQ(pointers, (std::array<uint64_t, 2>{0x1004, functionAddress(module.functions[0])}));
  EXPECT_TRUE(module.functions[0].isAddressTaken);
}

TEST(Parser, NamesTheLineAndTheCause) {
  EXPECT_EQ(errorOf(".entry k() {\n\nfrob.u32; }"), "PTX line 4: unknown instruction 'frob.u32'");
  EXPECT_EQ(errorOf(".entry k() { mov.b32 %r1, 0; }"), "PTX line 2: '%r1' is not declared");
  EXPECT_EQ(errorOf(".entry k() { bra L; }"), "PTX line 2: the label 'L' is not defined");
  EXPECT_EQ(errorOf(".entry k() { ret;"), "PTX line 2: expected an instruction, found the end");
  EXPECT_EQ(errorOf(".global .u8 a[1] = {1, 2};"), "PTX line 2: too many initial values for 'a'");
  EXPECT_EQ(errorOf(".global .u8 a = 1 / 0;"), "PTX line 2: a constant is divided by zero");
}

TEST(Parser, RefusesWhatIsPastItsLimits) {
  const std::string tooDeep = "PTX line 2: nesting is deeper than the limit of 64";
  EXPECT_EQ(errorOf(".entry k() " + std::string(100000, '{')), tooDeep);
  EXPECT_EQ(errorOf(".global .u8 a = " + std::string(100000, '(')), tooDeep);
  EXPECT_EQ(errorOf(".entry k(.param .b8 p[40000]) {}"), "PTX line 2: 'p' is larger than the limit of 32764 bytes");
}

TEST(Layout, PlacesOnlyTheSharedVariablesThatAKernelReaches) {
  const Module module = parsed(R"(
    .shared .b8 other[100]; .shared .b8 a[3]; .extern .shared .align 8 .b8 rest[];
    .func f() { .shared .u32 b; st.shared.u32 [b], 0; st.shared.u8 [rest], 0; }
    .entry k() { st.shared.u8 [a], 0; call f; })");
  const Result<KernelLayout> layout = layOut(module, *module.findKernel("k"));
  ASSERT_TRUE(layout);
  std::vector<uint32_t> offsets;
  for (const SharedSlot& slot : layout->shared) offsets.push_back(slot.offset - abi::kSharedMargin);
  EXPECT_EQ(offsets, (std::vector<uint32_t>{0, 4, 16}));
  EXPECT_TRUE(layout->usesDynamicShared);
}

TEST(Layout, RefusesTooMuchLocalMemory) {
  const Module module = parsed(".entry k() { .local .b8 a[600000]; st.local.u8 [a], 0; }");
  const Result<KernelLayout> layout = layOut(module, module.functions[0]);
  ASSERT_FALSE(layout);
  EXPECT_EQ(layout.error().message, "kernel 'k' has 600000 bytes of local memory, and the limit is 524288");
}

TEST(Link, JoinsExportedNamesAndKeepsPrivateOnesApart) {
  const std::string modules[] = {
      withHeader(".extern .func f(); .global .u32 own; .visible .entry k() { st.global.u32 [own], 1; call f; }"),
      withHeader(".global .u32 own; .visible .func f() { st.global.u32 [own], 2; }")};
  const Result<std::string> text = link(modules);
  ASSERT_TRUE(text);
  const Result<Module> module = parse(*text);
  ASSERT_TRUE(module);
  ASSERT_EQ(module->functions.size(), 2U);
  EXPECT_EQ(module->variables.size(), 2U);
  EXPECT_NE(module->functions[0].variables, module->functions[1].variables);
}

TEST(Link, NamesWhatIsUndefinedOrDefinedTwice) {
  const std::string caller[] = {withHeader(".extern .func f(); .entry k() { call f; }")};
  EXPECT_EQ(link(caller).error().message, "undefined reference to 'f' in 'k'; link the file that defines it");
  const std::string twice[] = {withHeader(".visible .func f() {}"), withHeader(".visible .func f() {}")};
  EXPECT_TRUE(link(twice).error().message.ends_with("'f' is defined twice"));
}

}  // namespace
}  // namespace heddle::ptx
