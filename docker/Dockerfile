# From the project's root: docker build -f docker/Dockerfile -t unbury .
FROM python:3.13-slim AS base
ENV PATH=/opt/unbury/bin:$PATH
RUN useradd --uid 10001 --create-home unbury

FROM base AS build
RUN apt-get update && apt-get install -y --no-install-recommends gcc libc6-dev make
ARG EXTRAS=aws,serve
WORKDIR /src
COPY pyproject.toml README.md ./
COPY core_c core_c
COPY connector connector
RUN python -m venv /opt/unbury && pip install --no-cache-dir ".[$EXTRAS]"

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
USER 10001
WORKDIR /home/unbury
ENTRYPOINT ["unbury"]
CMD ["--help"]
