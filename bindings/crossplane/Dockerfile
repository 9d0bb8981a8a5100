# Build the program first, with CGO_ENABLED=0.
FROM scratch
COPY function-gpu-pool /function-gpu-pool
USER 65532:65532
EXPOSE 9443
ENTRYPOINT ["/function-gpu-pool"]
