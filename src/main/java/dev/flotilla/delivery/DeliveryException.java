package dev.flotilla.delivery;

/** A Work could not be delivered whole. Its status says so, and it is tried again with back-off. */
final class DeliveryException extends RuntimeException {
    private static final long serialVersionUID = 1;

    DeliveryException(String message) {
        super(message, null, false, false);
    }
}
