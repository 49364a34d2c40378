package dev.flotilla.member;

import java.util.Optional;
import java.util.function.Consumer;

/** The connections that this process has to members. */
public interface MemberConnections {

    /** Empty while the member does not answer, or is not this process's to reach. */
    Optional<MemberConnection> to(String cluster);

    /** Hears of each new connection, and each return from trouble. */
    void onConnected(Consumer<String> listener);
}
