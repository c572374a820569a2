# The proxy, and nothing else. Its settings and its database are in /data.
#   docker build -t hedgerow .
#   docker run -p 127.0.0.1:8788:8788 -v hedgerow:/data hedgerow --upstream http://site:3000

FROM rust:1.95-alpine AS build
RUN apk add --no-cache ca-certificates musl-dev
WORKDIR /source
COPY . .
RUN cargo build --release --locked --package hedgerow-cli \
    && strip target/release/hedgerow \
    && mkdir /data

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /source/target/release/hedgerow /hedgerow
COPY --from=build --chown=65532:65532 /data /data
USER 65532:65532
WORKDIR /data
VOLUME /data
EXPOSE 8788
ENTRYPOINT ["/hedgerow", "proxy", "--listen", "0.0.0.0:8788"]
