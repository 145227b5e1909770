#include "toolchain/cc/options.h"

#include <gtest/gtest.h>

#include <cstring>

#include "ptx/fatbin.h"
#include "toolchain/cc/make_rule.h"
#include "toolchain/cc/option_table.h"
#include "toolchain/cc/warning_filter.h"

namespace heddle::compiler {
namespace {

Options parsed(std::string_view line) {
  const Result<Options> options = parseOptions(splitWords(line));
  EXPECT_TRUE(options) << options.error().message;
  return options ? *options : Options{};
}

std::string refusal(std::string_view line) {
  const Result<Options> options = parseOptions(splitWords(line));
  return options ? "" : options.error().message;
}

TEST(Options, NoNameIsInTheTableTwice) {
  std::set<std::string_view> names;
  for (const OptionRow& row : optionTable()) {
    EXPECT_TRUE(names.insert(row.longName).second) << row.longName;
    EXPECT_TRUE(row.shortName == row.longName || names.insert(row.shortName).second) << row.shortName;
  }
}

TEST(Options, ValuesAttachInEveryWay) {
  const Options options =
      parsed("-DA=1 -D B,C --define-macro=D '-DF(x,y)=x' -Ia -I=b -isystem=c -lm -lineinfo -l z -O 3 -ofile");
  EXPECT_EQ(options.macros, (Words{"-DA=1", "-DB", "-DC", "-DD", "-DF(x,y)=x"}));
  EXPECT_EQ(options.includes, (Words{"-I", "a", "-I", "b", "-isystem", "c"}));
  EXPECT_EQ(options.libraries, (Words{"m", "z"}));
  EXPECT_EQ(options.hostFlags, Words{"-O3"});
  EXPECT_EQ(options.output, "file");
}

TEST(Options, HostOptionsSplitAtCommasAndSpaces) {
  EXPECT_EQ(parsed("-Xcompiler -fPIC,-Wall -Xcompiler='-O2 -g' -Xcompiler -Wl,-z,now -Werror all-warnings").hostFlags,
            (Words{"-fPIC", "-Wall", "-O2", "-g", "-Wl,-z,now"}));
  EXPECT_EQ(parsed("-march=native -forward-unknown-to-host-compiler").hostFlags, Words{"-march=native"});
  EXPECT_NE(refusal("-march=native").find("Unknown option"), std::string::npos);
}

TEST(Options, ArchitecturesKeepTheirSuffixes) {
  const Options options =
      parsed("-arch sm_13 --generate-code=arch=compute_120a,code=[compute_120a] -gencode arch=compute_90a,code=sm_90a");
  EXPECT_EQ(options.architectures, (std::set<Architecture>{{35}, {90, Features::Specific}, {120, Features::Specific}}));
  EXPECT_EQ(options.realArchitectures, (std::set<Architecture>{{35}, {90, Features::Specific}}));
  for (const char* line : {"-arch=sm_", "-arch=sm_75a", "-arch=h100", "-gencode arch=compute_90,code=sm_91"}) {
    EXPECT_NE(refusal(line).find("Unsupported gpu architecture"), std::string::npos) << line;
  }
}

TEST(Options, AnOptionOfItsOwnWinsOverFastMathInEitherOrder) {
  for (const char* line :
       {"-fmad=false -prec-div=true --use_fast_math", "--use_fast_math -fmad=false -prec-div=true"}) {
    const MathOptions math = parsed(line).math;
    EXPECT_TRUE(!math.fuseMultiplyAdd && math.preciseDivision && math.flushToZero && !math.preciseSquareRoot) << line;
  }
}

TEST(Options, TheRarerOnesOfNvccAreKnown) {
  EXPECT_EQ(refusal("-arbin ar -fdevice-syntax-only -fdevice-time-trace t -clean -hls use-lcs -r -reloc-ptx -jobserver "
                    "-device-stack-protector true -sanitize memcheck"),
            "");
  EXPECT_NE(refusal("-astoolspatch").find("heddle does not make"), std::string::npos);
}

TEST(WarningFilter, DropsARepeatedWarningWithItsNotes) {
  const std::string first =
      "In file included from a.cu:1:\na.h:2:3: warning: x\n  2 | // error: no\na.h:1:1: note: y\n";
  const std::string second = "a.cu:4:1: error: z\n1 warning and 1 error generated when compiling for host.\n";
  WarningFilter filter;
  EXPECT_EQ(filter.newPart(first + "1 warning generated when compiling for sm_75.\n"), first);
  EXPECT_EQ(filter.newPart(first + second), second);
}

TEST(Options, BadValuesAreNamed) {
  EXPECT_EQ(refusal("-o"), "the option -o needs a value");
  EXPECT_EQ(refusal("-cudart=both"), "-cudart: 'both' is not one of static, shared, none");
}

TEST(MakeRule, MergesAndEscapes) {
  MakeRule rule;
  rule.merge("x.o: x.cu a\\ b.h \\\n  $$c.h\n");
  rule.merge("x.o: x.cu d.h");
  EXPECT_EQ(rule.prerequisites, (Words{"x.cu", "a b.h", "$c.h", "d.h"}));
  MakeRule again;
  again.merge(rule.text(/*phonyTargets=*/false));
  EXPECT_EQ(again.prerequisites, rule.prerequisites);
}

TEST(FatBinary, ReadsWhatItWritesAndRefusesEveryTruncation) {
  const std::string bitcode(1000, 'b');
  const std::vector<ptx::Image> written = {{ptx::ImageKind::Ptx, 75, ".version 8.5 old"},
                                           {ptx::ImageKind::Ptx, 90, ".version 8.5 new"},
                                           {ptx::ImageKind::Literal, 90, bitcode}};
  const std::string bytes = ptx::writeFatBinary(written);
  EXPECT_EQ(*ptx::bestPtx(bytes, 80), ".version 8.5 old");
  EXPECT_EQ(*ptx::bestPtx(bytes, 120), ".version 8.5 new");
  EXPECT_EQ(*ptx::imageBytes(ptx::readImages(bytes)->back()), bitcode);
  for (size_t size = 4; size < bytes.size(); ++size)
    EXPECT_FALSE(ptx::readImages(std::string_view(bytes).substr(0, size)));
}

TEST(FatBinary, ListsOnlyWhatNvidiasDriverKnows) {
  const std::string bytes = ptx::writeFatBinary(
      {{{.architecture = 90, .stored = ".version 8.5", .isSpecific = true}, {ptx::ImageKind::Literal, 90, "bitcode"}}});
  constexpr size_t kFirstEntry = 16;
  uint32_t headerSize = 0;
  uint64_t payloadSize = 0;
  std::memcpy(&headerSize, &bytes[kFirstEntry + 4], sizeof headerSize);
  std::memcpy(&payloadSize, &bytes[kFirstEntry + 8], sizeof payloadSize);
  EXPECT_EQ(kFirstEntry + headerSize + payloadSize, bytes.size());
  EXPECT_TRUE(ptx::readImages(bytes)->front().isSpecific);
}

}  // namespace
}  // namespace heddle::compiler
