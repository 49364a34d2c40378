FROM --platform=$BUILDPLATFORM maven:3.9-eclipse-temurin-25 AS build
WORKDIR /build
COPY .mvn .mvn
COPY pom.xml ./
COPY config config
COPY src/main src/main
RUN --mount=type=cache,target=/root/.m2 mvn --batch-mode -Dmaven.test.skip=true package
# Unpacked, the jar starts sooner, and its libraries make a layer that seldom changes.
RUN java -Djarmode=tools -jar target/flotilla.jar extract --destination /application

# Lua's native library needs glibc and libstdc++, and its process is started through /bin/sh.
FROM eclipse-temurin:25-jre-noble
WORKDIR /opt/flotilla
COPY --from=build /application/lib lib
COPY --from=build /application/flotilla.jar ./
COPY --chmod=644 config/jvm.options config/agent.options ./
USER 65532:65532
# The only place that is written. It must allow execution, since the libraries for Lua and TLS are unpacked there.
VOLUME /tmp
EXPOSE 8080
# Huge pages save a few percent of CPU time. Only Linux has the option, so jvm.options lacks it.
ENTRYPOINT ["java", "@/opt/flotilla/jvm.options", "-XX:+UseTransparentHugePages", "-Xlog:pagesize=off", "-jar", "/opt/flotilla/flotilla.jar"]
CMD ["serve"]
