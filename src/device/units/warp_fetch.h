// The everyday texture fetches, for a whole warp at once.
#pragma once

#include <cstdint>

#include "device/execute/lanes.h"
#include "device/memory/texture.h"

namespace heddle::device {

/// Serves Service::Texture for those lanes that fetch from the inside of a line or a plane without mipmaps, and gives
/// the same bits as `serveTexture`. Returns the lanes that are left.
uint32_t fetchForWarp(const TextureTable& table, WarpWords words, uint32_t lanes);

}  // namespace heddle::device
