package dev.flotilla.simulation;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxy;
import ch.qos.logback.core.AppenderBase;
import org.slf4j.LoggerFactory;

/** Silences the product's log, and keeps the exceptions in it: it logs a stack trace only for a fault of its own. */
final class UnexpectedErrors extends AppenderBase<ILoggingEvent> implements AutoCloseable {
    private final Logger logger = (Logger) LoggerFactory.getLogger("dev.flotilla");
    private final Level usualLevel = logger.getLevel();
    private volatile AssertionError first;

    UnexpectedErrors() {
        start();
        logger.setLevel(Level.WARN);
        logger.setAdditive(false);
        logger.addAppender(this);
    }

    @Override
    protected void append(ILoggingEvent event) {
        if (first == null && event.getThrowableProxy() instanceof ThrowableProxy proxy) {
            first = new AssertionError("an unexpected exception: " + event.getFormattedMessage(), proxy.getThrowable());
        }
    }

    void requireNone() {
        if (first != null) {
            throw first;
        }
    }

    @Override
    public void close() {
        logger.detachAppender(this);
        logger.setAdditive(true);
        logger.setLevel(usualLevel);
    }
}
