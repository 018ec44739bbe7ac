# The game in mesh/game. Build it from the project's root.
FROM rust:1-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked --manifest-path mesh/Cargo.toml --package mesh-game

FROM debian:bookworm-slim
COPY --from=build /source/mesh/target/release/mesh-game /usr/local/bin/
USER nobody
ENTRYPOINT ["mesh-game"]
