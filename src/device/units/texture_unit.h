// The texture and surface instructions.
#pragma once

#include "abi/service.h"
#include "device/execute/environment.h"
#include "device/memory/texture.h"

namespace heddle::device {

/// `service` is one of the four for textures and surfaces. An error ends the kernel.
Status serveTexture(const TextureTable& table, abi::Service service, Caller& caller);

}  // namespace heddle::device
