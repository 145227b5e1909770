// From the device side's bitcode to the images of a fat binary.
#pragma once

#include <string>
#include <vector>

#include "ptx/fatbin.h"
#include "toolchain/cc/session.h"

namespace heddle::compiler {

/// An image that lies in a file.
struct ImageFile {
  ptx::ImageKind kind = ptx::ImageKind::Ptx;
  Architecture architecture;
  std::string path;
};

/// The path of a stage's file for one architecture, such as x.compute_75.ptx.
std::string stagePath(const std::string& stem, Architecture architecture, std::string_view extension);

/// Writes the fast image to `text`, and prints what its kernels use if the options ask.
Status lowerToPtx(Session& session, Architecture architecture, const std::string& bitcode, const std::string& text);

/// The fast image, the literal image, and machine code if it is asked for and ptxas is installed.
Result<std::vector<ImageFile>> lowerImages(Session& session, const std::string& stem, Architecture architecture,
                                           const std::string& bitcode);

/// Writes the fat binary. Each relocatable image opens with `unit`.
Status packImages(Session& session, const std::vector<ImageFile>& files, const std::string& output,
                  const std::string& unit = {});

}  // namespace heddle::compiler
