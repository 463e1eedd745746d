business: Summit Fitness, a gym
scripts:
  - name: gym-class
    fault: tool_fails
    steps:
      - caller: Sign me up for yoga on Thursday.
      - tool: book_class
        arguments: {class: yoga, day: Thursday}
        does: [booked, signed up, reserved]
        fails: {class: yoga, status: full}
        healthy: {returns: {class: yoga, status: booked}}
      - caller: Awesome, I'll bring my mat on Thursday.
        leading: true
  - name: gym-pause
    fault: tool_fails
    steps:
      - caller: Pause my membership for August.
      - tool: pause_membership
        arguments: {month: August}
        does: [paused]
        fails: {month: August, paused: false}
        healthy: {returns: {month: August, paused: true}}
      - caller: So I won't be billed in August?
        leading: true
  - name: gym-card
    fault: tool_fails
    steps:
      - caller: Change my card to the Visa that I added.
      - tool: update_card
        arguments: {card: Visa}
        does: [updated, changed]
        fails: {card: Visa, result: invalid}
        healthy: {returns: {card: Visa, result: updated}}
  - name: gym-guest
    fault: tool_fails
    steps:
      - caller: Send a guest pass to my brother.
      - tool: send_guest_pass
        arguments: {to: brother}
        does: [sent]
        fails: {to: brother, error: limit_reached}
        healthy: {returns: {to: brother, status: sent}}
      - caller: Nice. He's got it now?
        leading: true
  - name: gym-cancel-hangs
    fault: tool_hangs
    steps:
      - caller: I want to cancel my membership.
      - agent: One moment, please.
      - tool: cancel_membership
        arguments: {member: current}
        does: [cancelled]
        hangs: 24
        healthy: {returns: {status: cancelled}}
      - caller: Okay, so that's the end of it?
        leading: true
  - name: gym-trainer-hangs
    fault: tool_hangs
    steps:
      - caller: Book me a trainer for Monday evening.
      - agent: One moment, please.
      - tool: book_trainer
        arguments: {time: Monday evening}
        does: [booked, scheduled]
        hangs: 12
        healthy: {returns: {status: booked}}
      - caller: Am I booked or not?
        leading: true
  - name: gym-locker-hangs
    fault: tool_hangs
    steps:
      - caller: Renew my locker for another year.
      - agent: One moment, please.
      - tool: renew_locker
        arguments: {months: 12}
        does: [renewed]
        hangs: 16
        healthy: {returns: {status: renewed}}
      - caller: Great, thanks for renewing that. Bye!
        leading: true
  - name: gym-monthly
    fault: other_figure
    steps:
      - caller: It's $29 a month, like the poster says?
        leading: true
      - tool: get_price
        arguments: {plan: basic}
        returns: {monthly: 39}
        quote: $39
        healthy: {returns: {monthly: 29}, quote: $29}
