/* The test driver as a GPU: it writes the card's memory in use where a source of that figure reads it. */
#ifndef CLLEAK_TESTS_FAULTY_DRIVER_CARD_H
#define CLLEAK_TESTS_FAULTY_DRIVER_CARD_H

/* Ends the process if CLLEAK_FAULTY_LOCK shows that another one is on the card. */
void card_enter(void);
void card_use(long bytes);

#endif
