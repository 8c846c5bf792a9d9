/* Preloaded to plant a mistake in a program whose source is not at hand: it never releases an event. */
int clReleaseEvent(void *event);

int clReleaseEvent(void *event)
{
    return 0;
}
