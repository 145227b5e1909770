// A PTX module: its variables and the heads of its functions. See body.h for what is inside a function.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "abi/result.h"
#include "ptx/type.h"
#include "support/error.h"

namespace heddle::ptx {

inline constexpr size_t kMaxTextBytes = size_t{1} << 30;
/// Of blocks, of braces in an initialiser, and of parentheses in an expression.
inline constexpr unsigned kMaxNesting = 64;
inline constexpr uint64_t kMaxVariableBytes = uint64_t{1} << 40;
/// Of all initialisers in a module together.
inline constexpr uint64_t kMaxInitialBytes = uint64_t{1} << 30;
/// Of one parameter, and of all the parameters of a function.
inline constexpr uint32_t kMaxParameterBytes = 32764;

enum class StateSpace : uint8_t { Register, Parameter, Global, Constant, Shared, Local };

/// Extern is for a name that the module declares and does not define.
enum class Linkage : uint8_t { Private, Visible, Weak, Extern };

/// A place in a variable's initial value that holds bits of another variable's address.
struct Relocation {
  uint64_t offset = 0;
  uint32_t variable = 0;
  int64_t addend = 0;
  uint8_t bytes = 8;  ///< The place receives this many low bytes of `(address + addend) >> shift`.
  uint8_t shift = 0;
};

struct Variable {
  std::string_view name;
  StateSpace space = StateSpace::Global;
  Linkage linkage = Linkage::Private;
  Type type = Type::B8;
  bool isManaged = false;
  uint32_t alignment = 1;
  uint64_t bytes = 0;   ///< 0 for an array of no stated size.
  std::string initial;  ///< The first bytes, with functions' addresses filled in. The rest are zero.
  std::vector<Relocation> relocations;

  /// Whether loading the module allocates it.
  bool isInDeviceMemory() const { return space == StateSpace::Global || space == StateSpace::Constant; }
  bool isDynamicShared() const { return space == StateSpace::Shared && linkage == Linkage::Extern; }
};

using Dimensions = std::array<uint32_t, 3>;

struct Function {
  std::string_view name;
  Linkage linkage = Linkage::Private;
  bool isKernel = false;
  std::vector<Variable> results;
  std::vector<Variable> parameters;
  std::optional<Dimensions> maxThreads;       ///< .maxntid
  std::optional<Dimensions> requiredThreads;  ///< .reqntid
  uint32_t minBlocks = 0;                     ///< .minnctapersm, or 0
  uint32_t maxRegisters = 0;                  ///< .maxnreg, or 0
  std::optional<Dimensions> requiredCluster;  ///< .reqnctapercluster
  uint32_t maxClusterBlocks = 0;              ///< .maxclusterrank, or 0
  bool needsCluster = false;                  ///< .explicitcluster
  bool gridCountsClusters = false;            ///< .blocksareclusters
  std::optional<uint32_t> aliasOf;            ///< .alias: the function whose body this one has

  /// From `.entry` or `.func` to the end of the parameters, and from the linkage to the closing brace.
  std::string_view head, definition;
  unsigned line = 0;      ///< Where the definition starts.
  std::string_view body;  ///< From brace to brace. Empty if the function is only declared.
  /// What the body names, as ascending indices into the module. These are known only under Depth::Whole.
  std::vector<uint32_t> variables;
  std::vector<uint32_t> callees;
  /// The index of the first variable that the body declares. The others follow it.
  uint32_t firstVariable = 0;
  bool callsIndirectly = false;
  bool exits = false;  ///< The body has an `exit`.
  bool isAddressTaken = false;

  bool isDefined() const { return !body.empty(); }
};

/// A name at module scope.
struct Symbol {
  bool isFunction = false;
  uint32_t index = 0;
};

struct Module {
  std::shared_ptr<const std::string> text;  ///< Every string_view in the module points into it.
  unsigned version = 0;                     ///< 81 for PTX 8.1.
  std::string_view target;                  ///< Such as "sm_90a".
  unsigned architecture = 0;                ///< 90 for sm_90 and sm_90a.
  /// Global, constant, shared and local variables, with those that functions declare. The index here is the one that
  /// abi::Launch::variables and ir::shared use.
  std::vector<Variable> variables;
  std::vector<Function> functions;
  std::unordered_map<std::string_view, Symbol> symbols;
  std::map<uint32_t, std::string> files;                           ///< .file
  std::unordered_map<std::string_view, std::string> debugStrings;  ///< .debug_str, by label

  /// In a slice: places in the text, ascending, each with the line that it had in the module.
  std::vector<std::pair<const char*, unsigned>> lineMarks;

  /// A kernel that the module defines, or null.
  const Function* findKernel(std::string_view name) const;
  /// The index of a variable at module scope.
  std::optional<uint32_t> findVariable(std::string_view name) const;
  /// The function that runs when function `index` is called.
  uint32_t resolveAlias(uint32_t index) const { return functions[index].aliasOf.value_or(index); }
  /// The line of the text, from 1, on which `part` of it starts. Takes linear time.
  unsigned lineOf(std::string_view part) const;
};

enum class Depth : uint8_t {
  Whole,  ///< Checks the syntax, names and opcodes of every body, but keeps only their text.
  Heads,  ///< Skips the bodies, except for the global and constant variables that they declare.
};

/// Reads a module in time linear in its size. An error is such as "PTX line 12: unknown instruction 'frob'", with the
/// code CUDA_ERROR_INVALID_PTX.
Result<Module> parse(std::string text, Depth depth = Depth::Whole);

}  // namespace heddle::ptx
