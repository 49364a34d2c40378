package dev.flotilla.member;

import dev.flotilla.kube.client.ApiServer;

/** Opens connections to members. */
@FunctionalInterface
public interface Connector {
    ApiServer connect(String cluster, Access access);
}
