// What a glance at the source tells. These are guesses from text: they choose words and what to underline, and never
// decide whether something is a finding.
#pragma once

#include "tools/findings/finding.h"
#include "tools/report/sources.h"

namespace heddle::report {

/// The part of `line` that a column (counted from 1) stands for: `x[i]` from its `x` or from the `=` that assigns to
/// it, a call or a launch from any of its parts. For column 0, the line without its indentation and comment.
std::string_view expressionAt(std::string_view line, uint32_t column);

/// `x` for `x[i + 1]`, `*x` or `atomicAdd(&x[i], 1)`. Empty if it is none of these.
std::string_view arrayIn(std::string_view expression);

/// `i + 1` for `x[i + 1]`.
std::string_view indexIn(std::string_view expression);

/// `d_x` for `cudaMalloc((void**)&d_x, n)` and for `d_x = cuda.to_device(x)`.
/// `column` is that of the call, or 0.
std::string_view pointerSetIn(std::string_view line, uint32_t column);

/// Whether the line assigns to `expression` a value that is made from it, as `x[i] += 1` does.
bool updatesInPlace(std::string_view line, std::string_view expression);

/// The expression, followed by the values that the lines above `place` give to its variables, and to theirs.
std::string withDefinitions(Sources& sources, const findings::SourcePlace& place, std::string_view expression);

/// Whether an `if` on that line, or on one of the few above it, compares the index with a bound.
bool isGuarded(Sources& sources, const findings::SourcePlace& place, std::string_view index);

/// A variable's place. PTX does not give that of a shared or constant one, so it is sought above its use.
findings::SourcePlace declarationOf(Sources& sources, const findings::Object& object, const findings::SourcePlace& use);

}  // namespace heddle::report
