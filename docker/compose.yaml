# docker compose -f docker/compose.yaml run --rm demo
# docker compose -f docker/compose.yaml run --rm test-opensearch      (or test-elasticsearch)
# docker compose -f docker/compose.yaml up --wait opensearch     (UNBURY_TEST_URL=http://127.0.0.1:9201)
# docker compose -f docker/compose.yaml --profile "*" down --volumes
#
# The servers are throw-away: they keep no data. Only `opensearch` has a port, on loopback.
name: unbury

x-build: &build
  context: ..
  dockerfile: docker/Dockerfile

x-health: &health
  test: curl -fsS -u "$$LOGIN" "localhost:9200/_cluster/health?wait_for_status=yellow"
  interval: 5s
  retries: 60

x-tests: &tests
  profiles: [test]
  build: {<<: *build, target: test}
  # Those left out put their own logins in front of a server, so they need an open one.
  command: [-m, integration, --ignore=tests/web, --ignore=tests/opensearch/test_connection.py]

services:
  demo:
    profiles: [demo]
    build: *build
    command: [demo, --url, "http://opensearch:9200"]
    depends_on:
      opensearch: {condition: service_healthy}

  opensearch:
    profiles: [demo]
    image: opensearchproject/opensearch:3.5.0
    ports: ["127.0.0.1:9201:9200"]
    environment:
      discovery.type: single-node
      DISABLE_INSTALL_DEMO_CONFIG: "true"
      DISABLE_SECURITY_PLUGIN: "true"
      LOGIN: ":"
    healthcheck: *health

  test-opensearch:
    <<: *tests
    environment:
      UNBURY_TEST_URL: http://admin:Throw-away-7f3k9q@secured-opensearch:9200
    depends_on:
      secured-opensearch: {condition: service_healthy}

  secured-opensearch:
    profiles: [test]
    image: opensearchproject/opensearch:3.5.0
    environment:
      discovery.type: single-node
      plugins.security.ssl.http.enabled: "false"
      OPENSEARCH_INITIAL_ADMIN_PASSWORD: Throw-away-7f3k9q
      LOGIN: admin:Throw-away-7f3k9q
    healthcheck: *health

  test-elasticsearch:
    <<: *tests
    environment:
      UNBURY_TEST_URL: http://elastic:Throw-away-7f3k9q@elasticsearch:9200
    depends_on:
      elasticsearch: {condition: service_healthy}

  elasticsearch:
    profiles: [test]
    image: elasticsearch:8.17.0
    environment:
      discovery.type: single-node
      xpack.security.enabled: "true"
      xpack.security.http.ssl.enabled: "false"
      ES_JAVA_OPTS: -Xms1g -Xmx1g
      ELASTIC_PASSWORD: Throw-away-7f3k9q
      LOGIN: elastic:Throw-away-7f3k9q
    healthcheck: *health
