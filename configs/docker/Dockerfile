# From the root of the checkout: docker build -f configs/docker/Dockerfile -t joulie-host:0.1.0 .
FROM debian:bookworm AS build
COPY scripts/packages /packages
RUN apt-get update && cat /packages/build*.txt | xargs apt-get install -y --no-install-recommends
WORKDIR /source
COPY . .
RUN scripts/profile && cmake --preset release \
    && cmake --build build --target product && cmake --install build --prefix /installed

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates tzdata \
       libboost-program-options1.74.0 libcctz2 libcminpack1 libcpp-httplib0.11 libfmt9 libprometheus-cpp-core1.0 \
       libsimdjson14 libspdlog1.10 libsqlite3-0 libxxhash0 libyaml-0-2 libyaml-cpp0.7 \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /installed /usr/local
USER 65532
WORKDIR /tmp
EXPOSE 18080
ENV SIM_ADDR=0.0.0.0:18080
ENTRYPOINT ["joulie-host"]
CMD ["serve"]
