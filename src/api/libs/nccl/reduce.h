// The arithmetic of NCCL's reductions.
#pragma once

#include <nccl.h>

#include <span>

#include "support/error.h"

namespace heddle::libs::nccl {

Result<size_t> elementBytes(ncclDataType_t type);

Status checkReduction(ncclDataType_t type, ncclRedOp_t op);

/// `parts` holds each rank's elements in turn. They are combined in that order, so all ranks get the same bits.
void reduce(std::span<const std::byte> parts, ncclDataType_t type, ncclRedOp_t op, std::span<std::byte> result);

}  // namespace heddle::libs::nccl
