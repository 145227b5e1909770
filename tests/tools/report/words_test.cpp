#include <gtest/gtest.h>

#include "tools/report/check/explainer.h"
#include "tools/report/check/reading.h"
#include "tools/report/text.h"

namespace heddle::report {
namespace {

using namespace findings;
using testing::IsSubstring;

/// `marked` has an @ before the byte that the column names.
std::string underlined(std::string marked) {
  const size_t at = marked.find('@');
  return std::string(expressionAt(marked.erase(at, 1), at + 1));
}

TEST(Reading, UnderlinesTheWholeAccess) {
  EXPECT_EQ(underlined("  c[i] @= a[i] + b[i];"), "c[i]");
  EXPECT_EQ(underlined("  c[i] = @a[b[i] + 1] + 2;"), "a[b[i] + 1]");
  EXPECT_EQ(underlined("if (t)p->cells[f(i)].x @+= 1;"), "p->cells[f(i)].x");
  EXPECT_EQ(underlined("  bins[bin]@++;"), "bins[bin]");
  EXPECT_EQ(underlined("  *total @= all;"), "*total");
  EXPECT_EQ(underlined("  x = @*total;"), "*total");
  EXPECT_EQ(underlined("  add@<<<n / 2, 2>>>(x);"), "add<<<n / 2, 2>>>(x)");
  EXPECT_EQ(expressionAt("    x[i] = 1  # why", 0), "x[i] = 1");
}

TEST(Reading, StaysInsideAnyLine) {
  for (const std::string_view line : {"", "=", "]]] = [[[", "->", "<<<", "*", " ++", "a.(", "cudaMalloc(&", " = "}) {
    for (uint32_t column = 0; column <= line.size() + 1; ++column) {
      const std::string_view part = expressionAt(line, column);
      EXPECT_TRUE(part.empty() || (part.begin() >= line.begin() && part.end() <= line.end())) << line;
      EXPECT_LE(arrayIn(part).size() + indexIn(part).size(), line.size());
      EXPECT_LE(pointerSetIn(line, 0).size(), line.size());
    }
  }
}

TEST(Reading, NamesThePointerThatIsAllocated) {
  EXPECT_EQ(pointerSetIn("CHECK(cudaMalloc((void**)&rows[i].data, n));", 0), "rows[i].data");
  EXPECT_EQ(pointerSetIn("d_x = cuda.to_device(x)", 0), "d_x");
  EXPECT_EQ(pointerSetIn("cudaMalloc(where, n & 3);", 0), "");
  EXPECT_EQ(pointerSetIn("cudaMalloc(&a, n); cudaMalloc(&b, n);", 20), "b");
  EXPECT_EQ(pointerSetIn("a, b = cuda.to_device(x), cuda.to_device(y)", 0), "");
}

TEST(Text, NamesAreTheSources) {
  EXPECT_EQ(demangle("_Z3addPfi"), "add");
  EXPECT_EQ(demangle("_ZN2ns4scanIfLi4EEEvPT_"), "ns::scan<float, 4>");
  EXPECT_EQ(demangle("_ZN12_GLOBAL__N_14fillEv"), "fill");
  EXPECT_EQ(demangle("_ZZ9transposePfE4tile"), "tile");
  EXPECT_EQ(demangle("_Zbroken"), "_Zbroken");
}

TEST(Text, NothingSteersATerminal) {
  EXPECT_EQ(printable("a\x1b[2J\xff\xc2\x9b\té\xe2\x82"), "a\ufffd[2J\ufffd\ufffd é\ufffd\ufffd");
}

/// A race on a shared array, between a write on line 2 and a read on line 3.
Diagnostic raceIn(const std::string& file, std::string_view text) {
  Sources sources;
  sources.supply(file, text);
  const Finding finding = {
      .problem = Problem::Race,
      .launch = Launch{.kernel = "thread_block", .grid = {2, 1, 1}, .block = {64, 1, 1}},
      .events = {{.action = Action::Write, .place = {file, 2, 1}, .bytes = 4},
                 {.action = Action::Read, .place = {file, 3, 1}, .thread = {40, 0, 0}, .bytes = 4}},
      .object = Object{.storage = Storage::Shared, .name = "tile", .bytes = 256}};
  return explain(finding, HostNames(), sources);
}

TEST(Words, AreThoseOfTheKernelsLanguage) {
  const Diagnostic openCl = raceIn("k.cl", "\ntile[i] = 1;\ntile[j];");
  EXPECT_EQ(openCl.message,
            "one work-item of kernel `thread_block` writes the `__local` array `tile` while another may be reading it");
  EXPECT_EQ(openCl.labels[1].text, "work-item (40,0,0) of work-group (0,0,0) reads it");
  EXPECT_PRED_FORMAT2(IsSubstring, "`barrier(", openCl.help);
  EXPECT_PRED_FORMAT2(IsSubstring, "`cuda.syncthreads()`", raceIn("k.py", "\ntile[i] = 1\nx = tile[j]").help);
  EXPECT_PRED_FORMAT2(IsSubstring, "`__syncthreads()`", raceIn("k.cu", "").help);
}

/// The help for 4-byte accesses from element `first` up to `end`, by 1024 threads.
std::string helpForOverrun(Storage storage, uint64_t bytes, int64_t first, int64_t end) {
  Sources sources;
  const Finding finding = {.launch = Launch{.grid = {4, 1, 1}, .block = {256, 1, 1}},
                           .events = {{.offset = first * 4, .bytes = 4}},
                           .object = Object{.storage = storage, .bytes = bytes},
                           .span = ByteRange{first * 4, end * 4}};
  return explain(finding, HostNames(), sources).help;
}

TEST(Words, TellOverrunsApartByTheirExtent) {
  EXPECT_PRED_FORMAT2(IsSubstring, "guard", helpForOverrun(Storage::Device, 4000, 1000, 1024));
  EXPECT_PRED_FORMAT2(IsSubstring, "one too large", helpForOverrun(Storage::Device, 4000, 1000, 1001));
  EXPECT_PRED_FORMAT2(IsSubstring, "takes bytes", helpForOverrun(Storage::Device, 1000, 250, 1000));
  EXPECT_PRED_FORMAT2(IsSubstring, "negative", helpForOverrun(Storage::Device, 4096, -1, 0));
  EXPECT_PRED_FORMAT2(IsSubstring, "uses 1024 bytes", helpForOverrun(Storage::DynamicShared, 0, 0, 256));
}

}  // namespace
}  // namespace heddle::report
