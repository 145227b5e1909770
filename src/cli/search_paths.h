// The variables that tell compilers where to look, which often name NVIDIA's toolkit.
#pragma once

#include <map>
#include <string>

#include "cli/commands.h"

namespace heddle::cli {

/// The entries of a list such as PATH's. Empty ones, which stand for the current folder, are kept.
Words splitList(const std::string& list, char separator);

/// Those of CPATH, LIBRARY_PATH and their kin that lead into another CUDA toolkit, and their values without it.
std::map<std::string, std::string> searchPathsWithoutForeignToolkit();

/// Gives the variables those values. CPATH would otherwise put NVIDIA's headers before heddle's.
void forgetForeignToolkit();

}  // namespace heddle::cli
