FROM --platform=$BUILDPLATFORM golang:1.27 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION
RUN mkdir -p /out/etc/ssl/certs && mkdir -m 1777 /out/tmp /out/data \
 && cp /etc/ssl/certs/ca-certificates.crt /out/etc/ssl/certs/ \
 && CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -o /out/mcpconform \
    -ldflags "-s -w -X github.com/mcpconform/mcpconform/suite.version=$VERSION" ./cmd/mcpconform

FROM scratch
COPY --from=build /out/ /
USER 65532:65532
WORKDIR /data
EXPOSE 3000
ENTRYPOINT ["/mcpconform"]
# A published port cannot reach the container's own loopback address, where the mock listens by default.
CMD ["mock", "--listen", "0.0.0.0:3000"]
