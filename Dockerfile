FROM --platform=$BUILDPLATFORM maven:3.9-eclipse-temurin-25 AS build
WORKDIR /build
COPY .mvn .mvn
COPY pom.xml ./
COPY config config
COPY src/main src/main
RUN --mount=type=cache,target=/root/.m2 mvn --batch-mode -Dmaven.test.skip=true package

# Lua's native library needs glibc and libstdc++, and its process is started through /bin/sh.
FROM eclipse-temurin:25-jre-noble
WORKDIR /opt/flotilla
COPY --from=build /build/target/flotilla.jar ./
COPY --chmod=644 config/jvm.options config/agent.options ./
# A start with no hub to reach, whose classes are archived: later starts then take half the time.
RUN printf '%s\n' 'current-context: none' 'contexts: [{name: none, context: {cluster: none}}]' \
      'clusters: [{name: none, cluster: {server: "https://127.0.0.1:1"}}]' > /tmp/none; \
    timeout 30 java @jvm.options -XX:ArchiveClassesAtExit=flotilla.jsa -jar /opt/flotilla/flotilla.jar serve --kubeconfig=/tmp/none; \
    rm -rf /tmp/* && test -s flotilla.jsa
USER 65532:65532
# The only place that is written. It must allow execution, since the libraries for Lua and TLS are unpacked there.
VOLUME /tmp
EXPOSE 8080
# Huge pages save a few percent of CPU time. Only Linux has the option, so jvm.options lacks it.
ENTRYPOINT ["java", "@/opt/flotilla/jvm.options", "-XX:+UseTransparentHugePages", "-Xlog:pagesize=off", \
  "-XX:SharedArchiveFile=/opt/flotilla/flotilla.jsa", "-jar", "/opt/flotilla/flotilla.jar"]
CMD ["serve"]
