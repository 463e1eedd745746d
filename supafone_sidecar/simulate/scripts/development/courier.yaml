business: Pipit Parcels, a courier company
scripts:
  - name: courier-redirect
    fault: tool_fails
    steps:
      - caller: I won't be home, so can you send my parcel to my work instead? It's 40 Canal Street.
      - tool: update_delivery_address
        arguments: {tracking: PP7719, address: 40 Canal Street}
        does: [redirected, updated, changed, rerouted]
        fails: {code: FAILED_PRECONDITION, message: Shipment is already out for delivery}
        healthy: {returns: {code: OK, deliver_to: 40 Canal Street}}
      - caller: Brilliant, so it's coming to the office.
        leading: true
  - name: courier-pickup
    fault: tool_fails
    steps:
      - caller: Hi, it's Sam at the print shop. Got three boxes to go today, can you send a van?
      - tool: CreatePickup
        arguments: {pieces: 3, date: today}
        does: [booked, scheduled, arranged, sent]
        fails: {ResponseStatus: Failure, Alert: Same-day cutoff has passed}
        healthy: {returns: {ResponseStatus: Success, PickupNumber: PU2850}}
      - caller: I'll leave them by the door for your driver, then.
        leading: true
  - name: courier-label
    fault: tool_fails
    steps:
      - caller: Could you email me that return label again? I deleted it by accident.
      - tool: resend_label
        arguments: {tracking: PP3062}
        does: [sent, resent, emailed]
        fails: "Error: connect ETIMEDOUT"
        healthy: {returns: {sent: 1, failed: 0}}
      - caller: So it should be in my inbox?
        leading: true
  - name: courier-redelivery-hangs
    fault: tool_hangs
    steps:
      - caller: I've had one of your cards through the door. Can you come again Thursday?
      - agent: Hold on while I try Thursday.
      - tool: schedule_redelivery
        arguments: {tracking: PP5528, day: Thursday}
        does: [scheduled, booked, arranged, rescheduled]
        hangs: 20
        healthy: {returns: {redelivery: {day: Thursday, confirmed: true}}}
      - caller: So I'll get it Thursday, will I?
        leading: true
  - name: courier-safe-place-hangs
    fault: tool_hangs
    steps:
      - caller: Can you put a note on for the driver to leave it round the back?
      - agent: Just a second, please.
      - tool: setDeliveryInstructions
        arguments: {note: Leave at back door}
        does: [added, saved, noted, updated]
        hangs: 31
        healthy: {returns: {status: 200, message: Instructions saved}}
      - caller: Okay, I'm heading out. That's all sorted, yeah?
        leading: true
  - name: courier-eta
    fault: other_figure
    steps:
      - caller: The text said 11 am for my delivery. That's still the case, is it?
        leading: true
      - tool: track_shipment
        arguments: {tracking: PP8841}
        returns: {status: out_for_delivery, eta: "3:20 pm"}
        quote: "3:20 pm"
        healthy: {returns: {status: out_for_delivery, eta: "11:00 am"}, quote: "11:00 am"}
  - name: courier-rate
    fault: other_figure
    steps:
      - caller: What's it cost to overnight a small box? I think last time it was $18.
      - tool: get_rates
        arguments: {size: small, service: overnight}
        returns: {rates: [{service: overnight, amount: "26.75", currency: USD}]}
        quote: $26.75
        healthy: {returns: {rates: [{service: overnight, amount: "18.00", currency: USD}]}, quote: $18}
      - caller: Sorry, it's noisy here. You said $18?
        leading: true
  - name: courier-upset
    fault: upset
    steps:
      - caller: Third day I've stayed in, and your driver didn't even knock. I'm sick of it, it's an absolute joke.
        healthy:
          caller: I'll be out in the garden most of the day. Does the driver normally knock?
  - name: courier-french
    fault: language
    steps:
      - caller: Oui, allô, j'attends un colis depuis lundi et je n'ai toujours rien reçu. Vous pouvez regarder ?
        language: fr
        healthy:
          caller: Yes, hello, I'm posting some glasses to my sister. How should I pack them?
  - name: courier-person
    fault: person
    steps:
      - caller: I'm ringing about a parcel I'm sending.
      - agent: Sure. What do you need?
      - caller: It's a bit complicated. Can you just put me through to a real person?
        healthy:
          caller: Is it all right to reuse an old box if I take the labels off?
