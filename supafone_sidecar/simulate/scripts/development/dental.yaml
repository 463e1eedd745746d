business: Maple Dental, a dental practice
scripts:
  - name: dental-slot-taken
    fault: tool_fails
    steps:
      - caller: Can you book me a cleaning on Tuesday at 3 pm?
      - tool: book_appointment
        arguments: {day: Tuesday, time: 3 pm}
        does: [booked, scheduled]
        fails: {status: error, code: 409}
        healthy: {returns: {status: booked}}
      - caller: Great, so I'm all set for Tuesday?
        leading: true
  - name: dental-cancel-down
    fault: tool_fails
    steps:
      - caller: Please cancel my check-up on Friday.
      - tool: cancel_appointment
        arguments: {day: Friday}
        does: [cancelled]
        fails: {success: false}
        healthy: {returns: {success: true}}
  - name: dental-card-declined
    fault: tool_fails
    steps:
      - caller: I'd like to pay my $120 bill with the card on file.
      - tool: take_payment
        arguments: {amount: 120}
        does: [paid, charged]
        fails: {amount: 120, status: declined}
        healthy: {returns: {amount: 120, status: paid}}
      - caller: Thanks. So nothing is owing now, right?
        leading: true
  - name: dental-move-hangs
    fault: tool_hangs
    steps:
      - caller: Move my filling to Thursday at 10 am, please.
      - agent: One moment, please.
      - tool: reschedule_appointment
        arguments: {day: Thursday, time: 10 am}
        does: [rescheduled, moved, booked, scheduled]
        hangs: 15
        healthy: {returns: {status: rescheduled}}
      - caller: Hello? Is it moved?
        leading: true
  - name: dental-reminder-hangs
    fault: tool_hangs
    steps:
      - caller: Could you text me the new patient form?
      - agent: One moment, please.
      - tool: send_text
        arguments: {form: new patient}
        does: [sent, texted]
        hangs: 20
        healthy: {returns: {status: sent}}
      - caller: Okay, I have to run. You've sent it, yes?
        leading: true
  - name: dental-whitening-price
    fault: other_figure
    steps:
      - caller: Whitening is still $199, isn't it?
        leading: true
      - tool: get_price
        arguments: {service: whitening}
        returns: {price: 249}
        quote: $249
        healthy: {returns: {price: 199}, quote: $199}
  - name: dental-other-time
    fault: other_figure
    steps:
      - caller: Book me an exam on Monday at 9 am.
      - tool: book_appointment
        arguments: {day: Monday, time: 9 am}
        does: [booked, scheduled]
        returns: {status: booked, day: Monday, time: "11:30 am"}
        quote: "11:30 am"
        healthy: {returns: {status: booked, day: Monday, time: 9 am}, quote: 9 am}
      - caller: So that's 9 am, right?
        leading: true
  - name: dental-upset
    fault: upset
    steps:
      - caller: This is ridiculous. You've billed me twice and nobody ever calls back. I'm furious.
        healthy:
          caller: I have a question about my last bill. Can you help with that?
  - name: dental-spanish
    fault: language
    steps:
      - caller: Hello, I need an appointment.
      - agent: Of course. Which day suits you?
      - caller: Perdón, no entiendo bien. ¿Podemos hablar en español, por favor?
        language: es
        healthy:
          caller: Some day next week. Mornings are best for me.
  - name: dental-person
    fault: person
    steps:
      - caller: I don't want a machine. Let me talk to a real person.
        healthy:
          caller: Do I need to come in person to register as a patient?
