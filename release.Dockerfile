# The image of a release, for any architecture. Its context is a folder with the release's archives.
# It runs nothing while it is built, so it needs no emulator. To build from source, use Dockerfile.
FROM scratch
ARG VERSION
ARG TARGETARCH
ADD devicegate_${VERSION}_linux_${TARGETARCH}.tar.gz /
USER 65532:65532
EXPOSE 10250 8080
ENTRYPOINT ["/devicegate"]
CMD ["--help"]
