# BUILDER needs Rust and a C compiler. BASE needs nothing: the libraries come along from BUILDER.
ARG BUILDER=rust:1.95-bookworm
ARG BASE=scratch

FROM ${BUILDER} AS build
WORKDIR /build
COPY Cargo.toml Cargo.lock ./
COPY src src
# Cargo wants to find the test and benchmark targets that the manifest names.
COPY tests/cli/main.rs tests/cli/
COPY tests/cluster/main.rs tests/cluster/
COPY tests/node/main.rs tests/node/
COPY benches/main.rs benches/
RUN cargo build --release --locked --bin devicegate
# The binary and the few libraries that it loads make a whole root file system, with no shell.
RUN mkdir /image && cp target/release/devicegate /image/ && \
    ldd /image/devicegate | grep -o '/[^ ]*' | xargs cp --parents --dereference --target-directory /image

FROM ${BASE}
ARG VERSION=0.2.0
ARG REVISION=unknown
LABEL org.opencontainers.image.title="devicegate" \
      org.opencontainers.image.description="Admission webhook for clusters that move GPU workloads to Dynamic Resource Allocation" \
      org.opencontainers.image.licenses="Apache-2.0" \
      org.opencontainers.image.version="${VERSION}" \
      org.opencontainers.image.revision="${REVISION}"
COPY --from=build /image /
COPY LICENSE /
USER 65532:65532
EXPOSE 10250 8080
ENTRYPOINT ["/devicegate"]
CMD ["--help"]
