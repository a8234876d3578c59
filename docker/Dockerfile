# From the project's root: docker build -f docker/Dockerfile -t unbury .
FROM python:3.13-slim AS base
ENV PATH=/opt/unbury/bin:$PATH HF_HOME=/home/unbury/models
RUN useradd --uid 10001 --create-home unbury

FROM base AS build
RUN apt-get update && apt-get install -y --no-install-recommends gcc libc6-dev make
ARG EXTRAS=aws,model,serve
WORKDIR /src
COPY pyproject.toml README.md ./
COPY core_c core_c
COPY connector connector
RUN python -m venv /opt/unbury && pip install --no-cache-dir ".[$EXTRAS]"
# With the model extra, the image holds the default model, so a fit needs no network.
RUN mkdir -p "$HF_HOME" && if python -c "import onnxruntime" 2>/dev/null; then \
      python -c "from unbury.core.teaching import teachers as t; t.load(t.DEFAULT_MODEL)"; \
    fi
RUN chown -R 10001 "$HF_HOME"

FROM build AS test
RUN pip install --no-cache-dir --upgrade pip && pip install --no-cache-dir ".[all]" --group test
COPY benchmarks benchmarks
COPY docker docker
COPY docs docs
COPY tests tests
USER 10001
ENTRYPOINT ["pytest", "-p", "no:cacheprovider"]

FROM base
COPY --from=build /opt/unbury /opt/unbury
COPY --from=build --chown=10001 $HF_HOME $HF_HOME
USER 10001
WORKDIR /home/unbury
ENTRYPOINT ["unbury"]
CMD ["--help"]
