# heddle with g++, CMake and gdb, for x86-64 and AArch64. See docs/containers.md.
# With `--build-context wheels=FOLDER`, a finished wheel is taken from there, and nothing is compiled.
FROM debian:12-slim AS build
COPY scripts/install-packages.sh /heddle/scripts/
RUN /heddle/scripts/install-packages.sh package
COPY . /heddle
RUN make -C /heddle package

FROM scratch AS wheels
COPY --from=build /heddle/build/packages/*.whl /

FROM debian:12-slim
# Debian keeps only the newest version of a package, so a pinned one would soon be gone.
# hadolint ignore=DL3008
RUN apt-get update \
  && apt-get install -y --no-install-recommends ca-certificates cmake g++ gdb git make python3-venv \
  && rm -rf /var/lib/apt/lists/* \
  && useradd --create-home --uid 1000 --shell /bin/bash student \
  && install -d -o student /opt/heddle /work
USER 1000
RUN --mount=from=wheels,target=/wheels python3 -m venv /opt/heddle \
  && /opt/heddle/bin/pip install --no-cache-dir /wheels/heddle_cuda-*_"$(uname -m)".whl
ENV HEDDLE_HOME=/opt/heddle PATH=/opt/heddle/bin:/opt/heddle/lib/heddle/bin:$PATH
WORKDIR /work
CMD ["bash"]
