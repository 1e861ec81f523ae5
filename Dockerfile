FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY . .
RUN make dist ARCHITECTURES="$(go env GOARCH)"

FROM debian:bookworm-slim
RUN --mount=from=build,source=/src/dist,target=/dist \
    apt-get update && \
    apt-get install --yes --no-install-recommends /dist/*.deb && \
    rm -rf /var/lib/apt/lists/*
# So that the image works under any --user, who has no home.
ENV IRSIFT_CACHE_DIR=/tmp/irsift-cache
RUN install -d -m 1777 /work
USER nobody
WORKDIR /work
ENTRYPOINT ["irsift"]
